"""Results as files: tables, graphs, figures and the offline report."""
