"""The vocabulary: matches, names, numbers, times and errors."""
