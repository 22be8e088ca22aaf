"""Files and DataFrames in, records out."""
