import os


def double(number):
    return 2 * number


def total(numbers):
    return sum(numbers[1:]) + len(os.sep) - 1
