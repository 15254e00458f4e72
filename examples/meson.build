subdir('quickstart')
