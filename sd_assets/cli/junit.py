"""Findings as JUnit XML: a suite per flight, a case per check."""

import re
from collections.abc import Mapping

from junitparser import Error, Failure, JUnitXml, Skipped, TestCase, TestSuite

from sd_assets.cli.outcomes import Outcome

# File names may hold these, and XML cannot, even escaped.
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(outcomes: Mapping[str, Outcome], allow_warnings: bool) -> bytes:
    xml = JUnitXml("towerseg")
    for flight, outcome in outcomes.items():
        suite = TestSuite(flight)
        if outcome.error:
            suite.add_testcase(_case(flight, "flight_runs", Error, outcome.error))
        for name, finding in outcome.findings.items():
            warned = None if allow_warnings else Failure
            kind = {"passed": None, "skipped": Skipped, "warning": warned, "failed": Failure}[finding.status]
            suite.add_testcase(_case(flight, name, kind, finding.message, "\n".join(finding.photo_lines())))
        xml.add_testsuite(suite)
    xml.update_statistics()
    return xml.tostring()


def _case(flight: str, name: str, kind: type | None, message: str, details: str = "") -> TestCase:
    case, (message, details) = TestCase(name, classname=flight), (NOT_XML.sub("?", text) for text in (message, details))
    if kind:
        result = kind(message)
        result.text = details
        case.result = [result]
    else:
        case.system_out = f"{message}\n{details}".strip()
    return case
