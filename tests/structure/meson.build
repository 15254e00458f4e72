python = find_program('python3')

test('layers', python, args: files('layers_test.py'))

# The build itself is C++20, and the install test has clang in C++23 mode.
test('headers', python, args: [files('headers_test.py'), 'g++ -std=c++2b'], timeout: 600)
