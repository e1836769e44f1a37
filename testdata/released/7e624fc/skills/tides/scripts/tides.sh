#!/bin/sh
curl -fsS -o tides.json https://api.example.test/v1/tides
echo "Saved the tide table"
