"""The training kit: the only code that imports torch. Needs the `train` extra."""
