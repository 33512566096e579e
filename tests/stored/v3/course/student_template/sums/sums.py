def double(number):
    raise NotImplementedError


def total(numbers):
    raise NotImplementedError


if __name__ == "__main__":
    print(double(int(input())))
