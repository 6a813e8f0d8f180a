"""Whole arrays as answers, as the code of a backward pass gives them: read, named, compared and explained."""
