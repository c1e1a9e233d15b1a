# Runs the README's example, and draws its picture.

library(selfX)
code <- readLines("README.md")
fences <- grep("^```", code)
set.seed(1)
eval(parse(text = code[seq(fences[1] + 1, fences[2] - 1)]))
print(best)
ggplot2::ggsave("man/figures/settings.png", autoplot(best), width = 7.5, height = 2.8, dpi = 110)
