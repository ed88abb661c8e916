"""Low-level file reading: archives, encodings, delimited text, XML and tables of records."""
