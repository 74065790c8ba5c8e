"""What users start besides a playtest: the doctor, a profile, a benchmark, play by hand."""
