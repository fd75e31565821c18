repo:
  namespace: likwid_auto
  api: v2.0
