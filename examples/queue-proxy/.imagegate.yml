allow:
  - mirror.example.com
