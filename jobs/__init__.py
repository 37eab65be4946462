"""DataFrame pipelines, the session, the lake and the command line."""
