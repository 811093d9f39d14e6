name: forum-audit-gate
version: 1.0.0
description: Pass each cron job's reply through `forum-audit gate`.
provides_hooks:
  - transform_llm_output
