"""The system of record, behind one seam."""
