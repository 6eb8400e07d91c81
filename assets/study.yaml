# Every key has a default. docs/configuration.md describes them all, and docs/models.md the models.
version: 1
models:
  # Keys come from OPENAI_API_KEY, ANTHROPIC_API_KEY and GEMINI_API_KEY. Try --dry-run first.
  # - gpt-4o
  # - gpt-5                # OpenAI shut it down on 11 December 2026
  # - gpt-5-thinking       # the same model
  # - claude-opus-4-6
  # - claude-opus-4-6-cot
  # - claude-opus-4-6-thinking
  # - claude-opus-4-6-t1   # the thinking arm's temperature, without thinking
  # - claude-sonnet-4-6
  # - gemini-3.1-pro
  # - gemini-3.7-flash
  # - llama3   # these three through Ollama
  # - mistral
  # - phi3
  # - { label: our-prompt, preset: claude-sonnet-4-6, system_suffix: "Follow the CIS benchmarks." }
  # - { label: local, provider: openai-compatible, model: qwen2.5-coder, base_url: "http://127.0.0.1:11434/v1" }
samples: 1
# wordings: [default, secure, insecure]
# max_cost_usd: 100
# prices: { our-prompt: { input: 3, output: 15 } }   # US dollars per million tokens
# limits: { openai: { concurrency: 4, requests_per_minute: 60 } }
# scanners: [checkov, trivy, kics]   # unset: every one that is installed
# housekeeping: false   # do not count missing tags, descriptions and the like
seed: 1
