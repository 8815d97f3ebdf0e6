"""Grading: from what students hand in to grades, feedback and a class report."""
