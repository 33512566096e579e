def double(number):
    return 2 * number


def total(numbers):
    answer = 0
    for number in numbers[:3]:
        answer += double(number)
    return answer


if __name__ == "__main__":
    print(double(int(input())))
