"""What queries read of a ladder, and the reads that only a ladder has."""
