"""What a fitted model says: functions of its state, which the estimators' methods call."""
