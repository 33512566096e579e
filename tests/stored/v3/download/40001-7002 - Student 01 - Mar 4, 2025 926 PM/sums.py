def double(number):
    return 2 * number


def total(numbers):
    return sum(double(n) for n in numbers)


if __name__ == "__main__":
    print(double(int(input())))
