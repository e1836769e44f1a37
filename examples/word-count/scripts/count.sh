#!/bin/sh
wc -l -w ./*.md
