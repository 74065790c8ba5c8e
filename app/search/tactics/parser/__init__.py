"""Playing games that are told what to do in words."""
