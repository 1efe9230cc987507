# Turns the true labels of a simulated course into exercise texts, each with numbers of its own.
BEGIN {
  print "exercise_id,text"
  text["addition"] = "A shelf holds %d books, and %d more arrive. What is the sum?"
  text["multiplication"] = "Work out the product $%d \\times %d$."
  text["division"] = "Share %d marbles among %d bags. How many are left over?"
  text["fractions"] = "Write $\\frac{%d}{%d}$ in its simplest form."
  text["decimals"] = "Round %d.%d to one decimal place."
  text["percentages"] = "A coat that costs %d is reduced by %d percent. What does it cost now?"
  text["expressions"] = "Expand and simplify $%d(x + %d) - x$."
  text["equations"] = "Solve $x + %d = 2x - %d$."
  text["inequalities"] = "List the whole numbers $n$ for which $%d > n > %d$."
  text["angles"] = "Two corners of a triangle measure %d and %d degrees. Find the third."
  text["area"] = "How many square metres does a rectangle of %d m by %d m cover?"
  text["volume"] = "A box is %d cm long, %d cm wide and 5 cm high. How much does it hold?"
}
NR > 1 { printf "%s,\"" text[$2] "\"\n", $1, 41 + NR * 37 % 59, 11 + NR * 13 % 29 }
