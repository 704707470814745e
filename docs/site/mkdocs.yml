# The manual as a site. scripts/site gathers its pages.
site_name: ltemimo
docs_dir: ../../build/site-pages
site_dir: ../../build/site
use_directory_urls: false
theme: { name: readthedocs, highlightjs: false, navigation_depth: 3 }
extra_css: [docs/site/manual.css]
markdown_extensions: [{ codehilite: { guess_lang: false, noclasses: true } }]
validation: { anchors: warn, omitted_files: warn, unrecognized_links: warn }
not_in_nav: references/README.md
nav:
  - README.md
  - Tutorials: [docs/tutorials/planner.md, docs/tutorials/researcher.md, docs/tutorials/driver-tester.md]
  - Running:
      [docs/building.md, docs/command.md, docs/scenarios.md, docs/files.md, docs/studies.md, docs/driver-regressions.md,
       docs/watching.md]
  - Your network: [docs/planning.md, docs/site-lists.md, docs/bands.md, docs/ground.md, docs/tuning.md, docs/maps.md]
  - Your program:
      - docs/python.md
      - docs/library.md
      - docs/steering.md
      - docs/schedulers.md
      - docs/own-channel.md
      - docs/timing.md
      - Reference: reference/index.html
  - What is simulated:
      - docs/models.md
      - docs/channels.md
      - docs/traffic.md
      - docs/protocol.md
      - docs/movement.md
      - docs/coordination.md
      - docs/beams.md
      - docs/link.md
  - Evidence: [docs/calibration.md, docs/mimo.md, docs/performance.md]
  - The project: [docs/glossary.md, docs/architecture.md, CHANGELOG.md]
