"""Static analysis of the code that a set-up can run, so that coverage counts only that code."""
