"""What everything else stands on: loading, sources, SQL, errors, output files and workers."""
