"""Files that an importer copies into `staff/`, to run unit tests with their own library."""
