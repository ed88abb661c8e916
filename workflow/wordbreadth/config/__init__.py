"""Every option, declared once in `options.py`. The config file, the commands and Python are all derived from it."""
