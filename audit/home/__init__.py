"""The owner's folder and wishes: settings, workspace, query and scope."""
