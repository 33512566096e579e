def double(number):
    raise NotImplementedError


def total(numbers):
    raise NotImplementedError
