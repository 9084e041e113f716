timeout: 60.0
resume_within: 2.0
