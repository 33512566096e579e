def double(number):
    return 2 * number


def total(numbers):
    return sum(numbers)
