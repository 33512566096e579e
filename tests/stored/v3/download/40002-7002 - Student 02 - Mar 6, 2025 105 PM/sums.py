def double(number):
    return 3 * number


def total(numbers):
    result = 0
    for number in numbers:
        result += double(number)
    return result


if __name__ == "__main__":
    print(double(int(input())))
