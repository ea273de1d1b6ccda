"""Call the application, score its answers, resume and summarise."""
