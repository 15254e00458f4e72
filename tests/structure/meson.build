python = find_program('python3')

test('layers', python, args: files('layers_test.py'))

# The build itself is C++23. The install test has the oldest compilers.
test('headers', python, args: [files('headers_test.py'), 'g++ -std=c++20'], timeout: 600)
