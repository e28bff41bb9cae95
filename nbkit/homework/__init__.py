"""Train and evaluate the classifier on large tables, and build the image homework's data set."""
