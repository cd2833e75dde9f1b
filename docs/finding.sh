#!/usr/bin/env bash
# Draws the README's picture, docs/finding.svg, from a real scan.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --quiet
arguments=(scan test-corpus/demo/shop)
{
  echo "\$ sqlsieve ${arguments[*]}"
  env -u NO_COLOR CLICOLOR_FORCE=1 target/debug/sqlsieve "${arguments[@]}" 2>&1 || [[ $? == 1 ]]
} | perl -CS -e '
  my %colours = (2, "#7d8590", 31, "#ff7b72", 32, "#7ee787", 33, "#e3b341", 35, "#d2a8ff", 36, "#79c0ff");
  my ($body, $y, $columns) = ("", 10, 0);
  while (<STDIN>) {
    chomp;
    my $length = length s/\e\[[\d;]*m//gr;
    $columns = $length if $length > $columns;
    s/&/&amp;/g; s/</&lt;/g; s/>/&gt;/g;
    s{\e\[([1-9][\d;]*)m([^\e]*)}{
      my ($text, @codes) = ($2, split /;/, $1);
      my ($colour) = (grep(defined, @colours{@codes}), "#ffffff");
      qq(<tspan fill="$colour">$text</tspan>)
    }ge;
    s/\e\[0?m//g;
    $y += 17;
    $body .= qq(<text x="14" y="$y" xml:space="preserve">$_</text>\n);
  }
  my ($width, $height) = (int($columns * 8.5) + 28, $y + 16);
  print qq(<svg xmlns="http://www.w3.org/2000/svg" width="$width" height="$height" viewBox="0 0 $width $height" ),
    qq(font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14" fill="#c9d1d9">\n),
    qq(<rect width="100%" height="100%" rx="8" fill="#0d1117"/>\n$body</svg>\n);
' >docs/finding.svg
