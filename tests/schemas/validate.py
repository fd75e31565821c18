"""validate.py SCHEMA FILE...: checks each file, and also refuses a key or a column that the schema does not have.

The published schemas allow those, since later releases may add some.
"""

import json
import sys

import jsonschema


def closed(node):
    if "properties" in node:
        node["additionalProperties"] = False
    if "prefixItems" in node:
        node["maxItems"] = len(node["prefixItems"])
    return node


with open(sys.argv[1], encoding="utf-8") as file:
    schema = json.load(file, object_hook=closed)
jsonschema.Draft202012Validator.check_schema(schema)
validator = jsonschema.Draft202012Validator(schema)
problems = set()
for path in sys.argv[2:]:
    with open(path, encoding="utf-8") as file:
        for error in validator.iter_errors(json.load(file)):
            error = jsonschema.exceptions.best_match([error])
            problems.add(f"{path}: {'/'.join(map(str, error.absolute_path))}: {error.message[-200:]}")
sys.exit("\n".join(sorted(problems)) or None)
