"""The independent reader gives the library's answers on every golden file."""

import unittest
from pathlib import Path

from reader import Reader

GOLDEN = sorted((Path(__file__).parent / "golden").glob("*.bloom"))


def key_for(key_type, number):
    return number if key_type == "int" else b"key-%d" % number


class GoldenFiles(unittest.TestCase):
    def test_answers_agree(self):
        self.assertEqual(len(GOLDEN), 11)
        for path in GOLDEN:
            with self.subTest(path.name):
                reader = Reader(path.read_bytes())
                keys = [key_for(reader.key_type, i) for i in range(1000)]
                found = "".join("1" if reader.matches(key) else "0" for key in keys)
                self.assertEqual(found, path.with_suffix(".answers").read_text().strip())

    def test_damage_is_noticed(self):
        for path in GOLDEN:
            data = bytearray(path.read_bytes())
            data[-100] ^= 1
            with self.subTest(path.name), self.assertRaises(ValueError):
                Reader(bytes(data))


if __name__ == "__main__":
    unittest.main()
