// The models that are set up.

import { type Frame, type ToolOutput, useCan, useQuery } from "../data";

export type Provider = ToolOutput<"provider_list">["providers"][number];

export const KINDS: Record<Provider["kind"], { name: string; url?: string; isOwn?: boolean; hint?: string }> = {
  anthropic: { name: "Anthropic", url: "https://api.anthropic.com/v1/" },
  openai: { name: "OpenAI", url: "https://api.openai.com/v1/" },
  openrouter: { name: "OpenRouter", url: "https://openrouter.ai/api/v1/" },
  ollama: { name: "Ollama", url: "http://localhost:11434/", isOwn: true, hint: "Start Daybook with --allow-host localhost, and Ollama with OLLAMA_CONTEXT_LENGTH=32768 or more." },
  compatible: { name: "OpenAI-compatible", isOwn: true, hint: "It usually ends in /v1. For a private address, start Daybook with --allow-host." },
};

const ON_ACCESS = { on: ({ type }: Frame) => type === "access.changed" };

export function useProviders() {
  return useQuery("provider_list", useCan()("ai.chat", "ai.providers.manage") ? {} : null, ON_ACCESS);
}
