subdir('quickstart')
subdir('flights')
