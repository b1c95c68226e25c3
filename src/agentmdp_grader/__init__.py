"""A grader for notebooks. It knows no lab: it is handed a `course.Course`, and a lab of it.

`intake` finds the work in what an `lms` hands over, `sandbox` runs it, `judge` marks it, `results`
keeps the marks and `reports` writes them up. `grade` puts these in order.
"""
