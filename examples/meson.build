subdir('quickstart')
subdir('flights')
subdir('jobs')
