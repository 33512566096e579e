"""From downloads, archives and folders to submissions."""
