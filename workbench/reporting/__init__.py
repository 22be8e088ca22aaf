"""What leaves the project: exports."""
