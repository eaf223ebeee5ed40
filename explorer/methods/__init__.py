"""The analyses: functions from a corpus to a result. No widgets."""
