import sys

from capable_ros.cli.main import main

sys.exit(main())
