"""Read delimited text files into a dataset. `dataset.load_dataset` runs the pipeline."""
