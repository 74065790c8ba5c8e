"""From a sighting to a finding: verifying, shrinking, the regression gate and reports."""
