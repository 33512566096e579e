"""The pages: a report for each student, and the staff's views of a submission and of the class."""
