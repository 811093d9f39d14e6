"""One module for each question that an owner asks. Each runs the steps of the pipeline that its answer needs."""
