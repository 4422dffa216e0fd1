"""The course site: an English edition with the manual and the reference, and one for each other language."""
